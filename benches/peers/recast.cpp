// Recast's side of each row, with RecastDemo's settings: recast bake|walk|ray|step|point|crowd LEVEL CELL ROUTES [person].
// It runs once for each line of standard input, and prints the seconds and the outcome.

#include <DetourCommon.h>
#include <DetourCrowd.h>
#include <DetourNavMeshBuilder.h>
#include <Recast.h>

#include <chrono>
#include <cmath>
#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>
#include <utility>
#include <vector>

float RADIUS = 0.6f, HEIGHT = 2.0f, CLIMB = 0.9f, CELL_HEIGHT = 0.2f;
const float REACH[3] = {2, 4, 2};
const int TICKS = 30, LONGEST_PATH = 256;

struct Level {
  std::vector<float> vertices;
  std::vector<int> corners;
};

Level read_level(const char* path) {
  Level level;
  std::ifstream file(path);
  for (std::string line, word; std::getline(file, line);) {
    std::istringstream words(line);
    if (!(words >> word)) continue;
    if (word == "v") {
      float x, y, z;
      words >> x >> y >> z;
      level.vertices.insert(level.vertices.end(), {x, y, z});
    } else if (word == "f") {
      std::vector<int> face;
      while (words >> word) face.push_back(std::stoi(word) - 1);
      for (size_t i = 2; i < face.size(); i++) level.corners.insert(level.corners.end(), {face[0], face[i - 1], face[i]});
    }
  }
  return level;
}

// One mesh with watershed regions, ready for queries.
dtNavMesh* bake(const Level& level, float cell) {
  rcContext context(false);
  const int vertex_count = level.vertices.size() / 3, triangle_count = level.corners.size() / 3;
  const int headroom = std::ceil(HEIGHT / CELL_HEIGHT), climb = CLIMB / CELL_HEIGHT, radius = std::ceil(RADIUS / cell - 1e-4);
  float low[3], high[3];
  int width, depth;
  rcCalcBounds(level.vertices.data(), vertex_count, low, high);
  rcCalcGridSize(low, high, cell, &width, &depth);

  rcHeightfield* spans = rcAllocHeightfield();
  std::vector<unsigned char> areas(triangle_count);
  rcCreateHeightfield(&context, *spans, width, depth, low, high, cell, CELL_HEIGHT);
  rcMarkWalkableTriangles(&context, 45, level.vertices.data(), vertex_count, level.corners.data(), triangle_count, areas.data());
  rcRasterizeTriangles(&context, level.vertices.data(), vertex_count, level.corners.data(), areas.data(), triangle_count, *spans, climb);
  rcFilterLowHangingWalkableObstacles(&context, climb, *spans);
  rcFilterLedgeSpans(&context, headroom, climb, *spans);
  rcFilterWalkableLowHeightSpans(&context, headroom, *spans);

  rcCompactHeightfield* ground = rcAllocCompactHeightfield();
  rcBuildCompactHeightfield(&context, headroom, climb, *spans, *ground);
  rcFreeHeightField(spans);
  rcErodeWalkableArea(&context, radius, *ground);
  rcBuildDistanceField(&context, *ground);
  rcBuildRegions(&context, *ground, 0, 8 * 8, 20 * 20);

  rcContourSet* contours = rcAllocContourSet();
  rcPolyMesh* polygons = rcAllocPolyMesh();
  rcPolyMeshDetail* detail = rcAllocPolyMeshDetail();
  rcBuildContours(&context, *ground, 1.3f, 12 / cell, *contours);
  rcBuildPolyMesh(&context, *contours, 6, *polygons);
  rcBuildPolyMeshDetail(&context, *polygons, *ground, 6 * cell, CELL_HEIGHT, *detail);
  rcFreeCompactHeightfield(ground);
  rcFreeContourSet(contours);

  std::fill_n(polygons->flags, polygons->npolys, 1);
  dtNavMeshCreateParams parts = {};
  parts.verts = polygons->verts, parts.vertCount = polygons->nverts, parts.nvp = polygons->nvp;
  parts.polys = polygons->polys, parts.polyCount = polygons->npolys;
  parts.polyAreas = polygons->areas, parts.polyFlags = polygons->flags;
  parts.detailMeshes = detail->meshes, parts.detailVerts = detail->verts, parts.detailVertsCount = detail->nverts;
  parts.detailTris = detail->tris, parts.detailTriCount = detail->ntris;
  parts.walkableHeight = HEIGHT, parts.walkableRadius = RADIUS, parts.walkableClimb = CLIMB;
  parts.cs = cell, parts.ch = CELL_HEIGHT, parts.buildBvTree = true;
  dtVcopy(parts.bmin, polygons->bmin);
  dtVcopy(parts.bmax, polygons->bmax);
  unsigned char* data;
  int size;
  dtNavMesh* mesh = dtAllocNavMesh();
  if (!dtCreateNavMeshData(&parts, &data, &size) || dtStatusFailed(mesh->init(data, size, DT_TILE_FREE_DATA))) std::exit(1);
  rcFreePolyMesh(polygons);
  rcFreePolyMeshDetail(detail);
  return mesh;
}

float walk(const dtNavMeshQuery& query, const float* route) {
  dtQueryFilter filter;
  dtPolyRef ends[2], corridor[LONGEST_PATH];
  float points[3 * LONGEST_PATH], placed[6], length = 0;
  int polygons = 0, corners = 0;
  for (int end = 0; end < 2; end++) query.findNearestPoly(route + 3 * end, REACH, &filter, &ends[end], placed + 3 * end);
  query.findPath(ends[0], ends[1], placed, placed + 3, &filter, corridor, &polygons, LONGEST_PATH);
  if (polygons) query.findStraightPath(placed, placed + 3, corridor, polygons, points, 0, 0, &corners, LONGEST_PATH);
  for (int i = 1; i < corners; i++) length += dtVdist(points + 3 * i - 3, points + 3 * i);
  return length;
}

struct Start {
  dtPolyRef polygon;
  float at[3], target[3];
};

std::vector<Start> starts(const dtNavMeshQuery& query, const std::vector<float>& routes, bool is_step) {
  dtQueryFilter filter;
  std::vector<Start> all;
  for (size_t at = 0; at < routes.size(); at += 6) {
    Start start;
    query.findNearestPoly(&routes[at], REACH, &filter, &start.polygon, start.at);
    dtVlerp(start.target, start.at, &routes[at + 3], is_step ? 1 / dtVdist2D(start.at, &routes[at + 3]) : 1);
    if (start.polygon) all.push_back(start);
  }
  return all;
}

// How far a ray, a step or a random point gets from its start. A step is given its height, as ours is.
float reach(const dtNavMeshQuery& query, char what, const Start& start) {
  static const dtQueryFilter filter;
  dtPolyRef passed[16];
  float end[3], share, normal[3];
  int count = 0;
  if (what == 'r') {
    query.raycast(start.polygon, start.at, start.target, &filter, &share, normal, nullptr, nullptr, 0);
    dtVlerp(end, start.at, start.target, dtMin(share, 1.0f));
  } else if (what == 's') {
    query.moveAlongSurface(start.polygon, start.at, start.target, &filter, end, passed, &count, 16);
    query.getPolyHeight(passed[count - 1], end, end + 1);
  } else {
    query.findRandomPoint(&filter, [] { return float(drand48()); }, passed, end);
  }
  return dtVdist2D(start.at, end);
}

// With the demo's "high" quality of avoidance, which is its default.
void gather(dtCrowd& crowd, dtNavMesh* mesh, const std::vector<float>& routes) {
  crowd.init(routes.size() / 6, RADIUS, mesh);
  dtObstacleAvoidanceParams avoidance = *crowd.getObstacleAvoidanceParams(0);
  avoidance.velBias = 0.5f, avoidance.adaptiveDivs = 7, avoidance.adaptiveRings = 3, avoidance.adaptiveDepth = 3;
  crowd.setObstacleAvoidanceParams(0, &avoidance);
  dtCrowdAgentParams agent = {};
  agent.radius = RADIUS, agent.height = HEIGHT, agent.maxAcceleration = 8, agent.maxSpeed = 3.5f;
  agent.collisionQueryRange = 12 * RADIUS, agent.pathOptimizationRange = 30 * RADIUS;
  agent.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO | DT_CROWD_OBSTACLE_AVOIDANCE;
  for (size_t at = 0; at < routes.size(); at += 6) {
    dtPolyRef polygon;
    float goal[3];
    crowd.getNavMeshQuery()->findNearestPoly(&routes[at + 3], REACH, crowd.getFilter(0), &polygon, goal);
    crowd.requestMoveTarget(crowd.addAgent(&routes[at], &agent), polygon, goal);
  }
}

int overlaps(dtCrowd& crowd) {
  int count = 0;
  for (int a = 0; a < crowd.getAgentCount(); a++)
    for (int b = 0; b < a; b++) count += dtVdist2D(crowd.getAgent(a)->npos, crowd.getAgent(b)->npos) < 1.8f * RADIUS;
  return count;
}

template <class Work>
double timed(Work work) {
  auto began = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

int main(int count, char** arguments) {
  if (count > 5) RADIUS = 0.3f, HEIGHT = 1.8f, CLIMB = 0.4f, CELL_HEIGHT = 0.05f;
  if (count < 5) return 2;
  const std::string what = arguments[1];
  const Level level = read_level(arguments[2]);
  const float cell = std::stof(arguments[3]);
  std::ifstream file(arguments[4]);
  const std::vector<float> routes{std::istream_iterator<float>(file), {}};

  dtNavMesh* mesh = bake(level, cell);
  dtNavMeshQuery query;
  dtCrowd crowd;
  query.init(mesh, 2048);
  const std::vector<Start> from = starts(query, routes, what == "step");
  if (what == "crowd") gather(crowd, mesh, routes);
  for (std::string line; std::getline(std::cin, line);) {
    if (what == "bake") {
      dtFreeNavMesh(mesh);
      double seconds = timed([&] { mesh = bake(level, cell); });
      printf("%g %d polygons\n", seconds, std::as_const(*mesh).getTile(0)->header->polyCount);
    } else if (what == "walk") {
      double length = 0, paths = routes.size() / 6;
      double seconds = timed([&] { for (size_t at = 0; at < routes.size(); at += 6) length += walk(query, &routes[at]); });
      printf("%g %.1f long\n", seconds / paths, length / paths);
    } else if (what != "crowd") {
      double away = 0;
      double seconds = timed([&] { for (const Start& start : from) away += reach(query, what[0], start); });
      printf("%g %.2f away\n", seconds / from.size(), away / from.size());
    } else {
      double seconds = timed([&] { for (int tick = 0; tick < TICKS; tick++) crowd.update(1.0f / 30, nullptr); });
      printf("%g %d overlaps\n", seconds / TICKS, overlaps(crowd));
    }
    fflush(stdout);
  }
}
