fn main() -> std::process::ExitCode {
    wiq::main()
}
