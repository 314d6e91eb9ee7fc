fn main() -> std::process::ExitCode {
    tabwire::frontends::cli::main()
}
