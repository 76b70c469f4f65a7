//! The `config.toml` that both Kimi programs read.

pub(super) fn for_model(url: &str) -> String {
    format!(
        r#"# My settings.
default_model = "scripted"
telemetry   = false  # never

[providers.local]
type = "kimi"
base_url = "{url}/v1"
api_key = "dummy"

[models.scripted]
provider = "local"
model = "scripted"
max_context_size = 200_000
capabilities = ["image_in"]
"#
    )
}
