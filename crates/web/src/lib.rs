//! What both servers share: the web pages, as files that are part of the program, headers and metrics.
//!
//! The pages are plain read-only data, so a run that serves no page pays nothing for them.

pub mod headers;
pub mod prometheus;

/// The guard's dashboard, which expects to be served at `/ui`.
pub static DASHBOARD: Page = Page(include!(concat!(env!("OUT_DIR"), "/guard.rs")));

/// The team's page, which expects to be served at `/`.
#[cfg(feature = "team")]
pub static TEAM: Page = Page(include!(concat!(env!("OUT_DIR"), "/team.rs")));

/// To send with every file. The pages need nothing inline and nothing from another origin.
pub const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' blob:; media-src blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'";

#[derive(Debug)]
pub struct Page(&'static [Asset]);

#[derive(Debug)]
pub struct Asset {
    path: &'static str,
    pub content_type: &'static str,
    pub body: &'static [u8],
}

impl Page {
    /// The file at `path` below the page's address. An empty path, or `/`, is the page itself.
    pub fn asset(&self, path: &str) -> Option<&'static Asset> {
        let path = match path.trim_start_matches('/') {
            "" => "index.html",
            path => path,
        };
        self.0.iter().find(|asset| asset.path == path)
    }
}

impl Asset {
    /// The value for its `Cache-Control` header.
    pub fn cache_control(&self) -> &'static str {
        // Vite names the files in this folder after their contents.
        if self.path.starts_with("assets/") { "max-age=31536000, immutable" } else { "no-store" }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_that_the_page_names_is_embedded() {
        let pages = [
            (&DASHBOARD, "/ui/"),
            #[cfg(feature = "team")]
            (&TEAM, "/"),
        ];
        for (page, base) in pages {
            let html = str::from_utf8(page.asset("").unwrap().body).unwrap();
            let named: Vec<_> = html.split('"').filter_map(|value| value.strip_prefix(base)).collect();

            assert!(named.iter().any(|path| path.contains(".js")), "{html}");
            for path in named {
                assert!(page.asset(path).is_some(), "{path} is missing");
            }
        }
    }

    #[test]
    fn only_files_named_after_their_contents_are_cached() {
        let script = DASHBOARD.0.iter().find(|asset| asset.content_type.contains("javascript")).unwrap();

        assert!(script.cache_control().contains("immutable"));
        assert_eq!(DASHBOARD.asset("/").unwrap().cache_control(), "no-store");
    }

    #[test]
    fn a_path_cannot_leave_the_page() {
        assert!(DASHBOARD.asset("../Cargo.toml").is_none());
    }
}
