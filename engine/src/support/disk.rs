//! Findings that are slow to make, kept between processes. A file may be missing, damaged or
//! unwritable, and that must only ever cost the time to find it out again.

use super::lock;
use std::path::PathBuf;
use std::sync::Mutex;

static FOLDER: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Sets where compiled shaders and the results of trials are kept between processes, unless
/// `ANYGPU_CACHE` names a folder or is `off`. The default is `anygpu` in the user's cache folder.
pub fn set_cache_folder(folder: impl Into<PathBuf>) {
    *lock(&FOLDER) = Some(folder.into());
}

fn folder() -> Option<PathBuf> {
    match std::env::var_os("ANYGPU_CACHE").filter(|setting| !setting.is_empty()) {
        Some(setting) if setting.eq_ignore_ascii_case("off") => None,
        Some(folder) => Some(folder.into()),
        None => lock(&FOLDER).clone().or_else(|| Some(dirs::cache_dir()?.join("anygpu"))),
    }
}

/// One file of the cache.
pub struct CacheFile(Option<PathBuf>);

impl CacheFile {
    /// `key` is all that the finding depends on, besides the engine's version.
    pub fn new(topic: &str, key: &str) -> Self {
        let key = format!("{} {key}", env!("CARGO_PKG_VERSION"));
        let name = format!("{topic}-{:016x}", xxhash_rust::xxh3::xxh3_64(key.as_bytes()));
        Self(folder().map(|folder| folder.join(name)))
    }

    /// Whatever the file holds, which the caller must check.
    pub fn read(&self) -> Option<Vec<u8>> {
        std::fs::read(self.0.as_ref()?).ok()
    }

    /// Another process sees all of the new bytes or none.
    pub fn write(&self, bytes: &[u8]) {
        let attempt = || {
            let path = self.0.as_ref()?;
            std::fs::create_dir_all(path.parent()?).ok()?;
            let draft = tempfile::NamedTempFile::new_in(path.parent()?).ok()?;
            std::fs::write(&draft, bytes).ok()?;
            draft.persist(path).ok()
        };
        attempt();
    }
}
