const SERVICES: [&str; 5] = [
    "control.proto",
    "call.proto",
    "auth.proto",
    "job.proto",
    "plan.proto",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=schema");
    let descriptors = protox::compile(SERVICES, ["schema"])?;
    // Requests hold tokens, so no message gets a derived `Debug`.
    let builder = tonic_prost_build::configure()
        .build_transport(false)
        .bytes(".")
        .skip_debug(["."]);
    Ok(builder.compile_fds(descriptors)?)
}
