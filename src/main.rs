/// A crawl takes a few percent less CPU with it than with the system's. Users of the library choose their own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    wiq::main()
}
