//! The console that Windows opens for a program that is started with a double click.
//!
//! navscope is a console program, so that a shell waits for its commands and gets their output and status.

use std::io::IsTerminal;

/// Closes the console if it was opened just for this program, and returns whether it was.
pub fn close_own_console() -> bool {
    // Only a shell's console can be joined again. Doing so would undo a redirection, which only a shell makes.
    std::io::stderr().is_terminal()
        && winsafe::FreeConsole().is_ok()
        && winsafe::AttachConsole(winsafe::PidParent::Parent).is_err()
}

/// Shows an error that there is no console to print on.
pub fn show_error(text: &str) {
    rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title("navscope").set_description(text).show();
}
