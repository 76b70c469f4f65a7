//! Prometheus's text format, for both servers' `/metrics`.

use std::fmt::{Display, Write as _};

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    Counter,
    Gauge,
    Histogram,
}

type Labels<'a> = &'a [(&'a str, &'a str)];

#[derive(Debug, Default)]
pub struct Exposition(String);

impl Exposition {
    pub const MEDIA_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

    /// Comes once, before the samples of `name`.
    pub fn family(&mut self, name: &str, kind: Kind, help: &str) {
        let kind = match kind {
            Kind::Counter => "counter",
            Kind::Gauge => "gauge",
            Kind::Histogram => "histogram",
        };
        let _ = writeln!(self.0, "# HELP {name} {help}\n# TYPE {name} {kind}");
    }

    pub fn sample(&mut self, name: &str, labels: Labels<'_>, value: impl Display) {
        let pair = |(label, text): &(&str, &str)| {
            format!(r#"{label}="{}""#, text.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n"))
        };
        let _ = match labels.iter().map(pair).collect::<Vec<_>>().join(",").as_str() {
            "" => writeln!(self.0, "{name} {value}"),
            labels => writeln!(self.0, "{name}{{{labels}}} {value}"),
        };
    }

    /// A family of one sample.
    pub fn gauge(&mut self, name: &str, help: &str, value: u64) {
        self.family(name, Kind::Gauge, help);
        self.sample(name, &[], value);
    }

    /// Each bucket has its upper bound, the last of which is infinite, and what fell in it alone.
    pub fn histogram(
        &mut self,
        name: &str,
        labels: Labels<'_>,
        buckets: impl IntoIterator<Item = (f64, u64)>,
        sum: f64,
    ) {
        let mut total = 0;
        for (bound, count) in buckets {
            total += count;
            let bound = if bound.is_finite() { bound.to_string() } else { "+Inf".to_owned() };
            self.sample(&format!("{name}_bucket"), &[labels, &[("le", &bound)]].concat(), total);
        }
        self.sample(&format!("{name}_sum"), labels, sum);
        self.sample(&format!("{name}_count"), labels, total);
    }
}

impl From<Exposition> for String {
    fn from(exposition: Exposition) -> Self {
        exposition.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buckets_add_up_and_a_label_stays_inside_its_quotes() {
        let mut out = Exposition::default();
        out.histogram("t", &[("a", "\"\\\n")], [(0.5, 2), (f64::INFINITY, 1)], 1.5);

        let expected = [
            r#"t_bucket{a="\"\\\n",le="0.5"} 2"#,
            r#"t_bucket{a="\"\\\n",le="+Inf"} 3"#,
            r#"t_sum{a="\"\\\n"} 1.5"#,
            r#"t_count{a="\"\\\n"} 3"#,
        ];
        assert_eq!(String::from(out).lines().collect::<Vec<_>>(), expected);
    }
}
