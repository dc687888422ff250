fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=schema");
    let descriptors = protox::compile(["control.proto", "work.proto"], ["schema"])?;
    // A request holds tokens, so it gets no derived `Debug`.
    let builder = tonic_prost_build::configure()
        .build_transport(false)
        .bytes(".")
        .skip_debug([".yuan.RequestPiece"]);
    Ok(builder.compile_fds(descriptors)?)
}
