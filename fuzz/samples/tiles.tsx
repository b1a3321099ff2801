<?xml version="1.0" encoding="UTF-8"?>
<tileset name="tiles" tilewidth="16" tileheight="16" columns="2" objectalignment="center" tilerendersize="grid">
 <tileoffset x="0" y="0"/>
 <image source="map.pgm" width="32" height="32"/>
 <tile id="0"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="1"><objectgroup><object id="1" x="0" y="0"><polygon points="0,0 16,0 0,8"/></object></objectgroup></tile>
</tileset>
