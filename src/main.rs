fn main() -> std::process::ExitCode {
    tabwire::main()
}
