//! How many records there are, of which shapes.

use std::ops::Range;

use jiff::Timestamp;

use crate::filter::Selection;
use crate::{Filter, Index, Result, Shape, column};

impl Index {
    /// The shapes of the records that `filter` admits, each with its count.
    pub fn count(&self, filter: &Filter) -> Result<Vec<(Shape, u64)>> {
        let selection = self.select(filter)?;
        let counts = self.count_between(&selection, selection.since..selection.until)?;
        let shapes = selection.shapes.into_iter().map(|(_, shape)| shape);
        Ok(shapes.zip(counts).filter(|(_, count)| *count > 0).collect())
    }

    /// Calls `add` with each period's place in `periods`, and each shape's count in that period.
    pub fn count_by_period(
        &self,
        filter: &Filter,
        periods: &[Range<Timestamp>],
        mut add: impl FnMut(usize, &Shape, u64),
    ) -> Result<()> {
        let selection = self.select(filter)?;
        for (place, period) in periods.iter().enumerate() {
            let counts =
                self.count_between(&selection, period.start.as_microsecond()..period.end.as_microsecond())?;
            selection.shapes.iter().zip(counts).for_each(|((_, shape), count)| add(place, shape, count));
        }
        Ok(())
    }

    /// How many sessions have a record that `filter` admits.
    pub fn count_sessions(&self, filter: &Filter) -> Result<u64> {
        let condition = self.select(filter)?.condition("last_time");
        let sql = format!("SELECT count(DISTINCT session) FROM tallies WHERE {condition}");
        Ok(self.database.query_row(&sql, [], |row| row.get::<_, i64>(0))?.cast_unsigned())
    }

    /// The time of the last record that `filter` admits, whatever its session.
    pub fn last_time(&self, filter: &Filter) -> Result<Option<Timestamp>> {
        let mut select = self.database.prepare_cached("SELECT max(time) FROM records WHERE shape = ?")?;
        let mut last = None;
        for (shape, _) in self.select(filter)?.shapes {
            last = last.max(select.query_row([shape], |row| row.get(0))?);
        }
        Ok(last.map(column::time))
    }

    fn count_between(&self, selection: &Selection, times: Range<i64>) -> Result<Vec<u64>> {
        let sessions =
            selection.sessions.as_ref().map(|ids| format!("AND session IN ({ids})")).unwrap_or_default();
        let mut select = self.database.prepare_cached(&format!(
            "SELECT count(*) FROM records INDEXED BY records_by_shape
             WHERE shape = ? AND time >= ? AND time < ? {sessions}"
        ))?;
        let count = |(shape, _): &(i64, Shape)| {
            Ok(select.query_row((shape, times.start, times.end), |row| row.get::<_, i64>(0))?.cast_unsigned())
        };
        selection.shapes.iter().map(count).collect()
    }
}
