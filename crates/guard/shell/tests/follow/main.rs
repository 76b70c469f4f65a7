mod against_bash;
mod commands;
mod limits;
mod recorder;
