//! The `ibwhy` command.

// What one thread makes another often frees, which the system allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    ibwhy::command_line()
}
