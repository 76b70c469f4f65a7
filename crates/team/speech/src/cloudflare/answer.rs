//! What `/ai/run` says. The model's output may come bare, or inside the run's and the API's envelopes.

use std::iter;

use reqwest::Url;
use serde_json::Value;

/// The audio's address, or why there is none.
pub(super) fn link(body: &str) -> Result<Url, String> {
    let answer = serde_json::from_str(body).map_err(|_| "its answer is neither audio nor JSON")?;
    let complaint = complaint(&answer);
    for layer in layers(&answer) {
        if layer.get("success") == Some(&Value::Bool(false)) {
            return Err(complaint.unwrap_or("it reports a failure").to_owned());
        }
        if let Some(state) = layer.get("state").and_then(Value::as_str)
            && !state.eq_ignore_ascii_case("completed")
        {
            return Err(format!("the run is in the state {state}. {}", complaint.unwrap_or_default()));
        }
    }
    let link = layers(&answer).find_map(|layer| layer.get("audio")?.as_str());
    let link = Url::parse(link.ok_or(complaint.unwrap_or("its answer has no link"))?).ok();
    link.filter(|link| matches!(link.scheme(), "http" | "https"))
        .ok_or_else(|| "its link is not an HTTP address".to_owned())
}

/// The cause that a refusal gives.
pub(super) fn reason(body: &str) -> String {
    let answer = serde_json::from_str(body).unwrap_or_default();
    complaint(&answer).unwrap_or(body).to_owned()
}

fn layers(answer: &Value) -> impl Iterator<Item = &Value> {
    iter::successors(Some(answer), |layer| layer.get("result"))
}

fn complaint(answer: &Value) -> Option<&str> {
    const PLACES: [&str; 5] =
        ["/errors/0/message", "/error/0/message", "/error/message", "/error", "/message"];
    layers(answer).find_map(|layer| PLACES.iter().find_map(|place| layer.pointer(place)?.as_str()))
}
