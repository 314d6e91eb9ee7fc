fn main() -> std::process::ExitCode {
    tabwire::doors::cli::main()
}
