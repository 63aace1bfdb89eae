//! Makes the start-up snapshot: the image of an isolate with one new realm.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "snapshot")]
    {
        let folder = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
        std::fs::write(folder.join("start-up.image"), cutaway_image::start_up_image()?)?;
    }
    Ok(())
}
