//! A record of the process trees that may be running, for the daemon that follows a killed one.

use std::path::PathBuf;
use std::{fs, io};

use futures_util::future::join_all;
use kingsentry_engines::ProcessTree;
use kingsentry_protocol::RequestId;
use serde::{Deserialize, Serialize};

use crate::{Home, blocking, stored};

const FOLDER: &str = "processes";

#[derive(Serialize, Deserialize)]
struct Stored {
    tree: ProcessTree,
}

/// Make it before the tree's first process, and drop it after the last has ended.
#[derive(Debug)]
pub(crate) struct Recorded(PathBuf);

impl Recorded {
    pub(crate) fn new(home: &Home, tree: ProcessTree) -> io::Result<Self> {
        let file = home.join(FOLDER).join(format!("{}.json", RequestId::random()?));
        stored::jot(&file, &Stored { tree }).map_err(io::Error::other)?;
        Ok(Self(file))
    }
}

impl Drop for Recorded {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

pub(crate) fn are_recorded(home: &Home) -> bool {
    !stored::files_in(&home.join(FOLDER)).is_empty()
}

pub(crate) async fn end_recorded(home: &Home) {
    let end = |file: PathBuf| {
        blocking(move || {
            if let Ok(Some(Stored { tree })) = stored::load(&file) {
                tree.end();
            }
            drop(Recorded(file));
        })
    };
    join_all(stored::files_in(&home.join(FOLDER)).into_iter().map(end)).await;
}
