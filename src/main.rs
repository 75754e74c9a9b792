//! The `ibwhy` command.

// What one thread makes another often frees, which the system allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // Else what the reading has freed still counts while the diagnosis takes more.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    ibwhy::command_line()
}
