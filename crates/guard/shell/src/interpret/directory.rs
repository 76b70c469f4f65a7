//! `cd`, `pushd` and `popd`.

use std::path::Path;
use std::rc::Rc;

use super::{Shell, State};
use crate::error::Result;
use crate::{Hole, Presence, Status, absolute, normalize};

impl Shell<'_> {
    /// A folder that is not there makes two states: an earlier command may have made it, or not.
    pub(super) fn change_directory(
        &mut self,
        arguments: &[String],
        push: bool,
        state: State,
    ) -> Result<Vec<State>> {
        let target = match arguments.iter().find(|argument| *argument == "-" || !argument.starts_with('-')) {
            None => self.home(&state),
            Some(previous) if previous == "-" => self.scalar("OLDPWD", &state).unwrap_or_default(),
            Some(path) => path.clone(),
        };
        if target.is_empty() {
            return Ok(vec![state.with(Status::Likely)]);
        }
        let path = normalize(Path::new(&absolute(&state.scope.directory, &target)));
        let directory: Rc<str> = path.to_string_lossy().into();
        let is_sure = self.world.presence(&directory) == Presence::Directory;
        let may_fail = !is_sure && !Hole::any_in(&directory);
        let mut entered = state.clone();
        if push {
            self.world.meter().spend(state.scope.pushed.len() / 8)?;
            Rc::make_mut(&mut entered.scope.pushed).push(Rc::clone(&state.scope.directory));
        }
        self.world.meter().spend_on_text(&directory)?;
        self.enter(directory, &mut entered)?;
        let entered = entered.with(if is_sure || may_fail { Status::Success } else { Status::Likely });
        Ok([entered].into_iter().chain(may_fail.then(|| state.with(Status::Failure))).collect())
    }

    pub(super) fn pop_directory(&mut self, state: &mut State) -> Result<Status> {
        let Some(directory) = Rc::make_mut(&mut state.scope.pushed).pop() else { return Ok(Status::Unknown) };
        self.enter(directory, state).map(|()| Status::Likely)
    }

    fn enter(&mut self, directory: Rc<str>, state: &mut State) -> Result<()> {
        let left = std::mem::replace(&mut state.scope.directory, directory);
        state.scope.environment.put("PWD", None);
        self.assign("OLDPWD", vec![left.to_string()], state)
    }
}
