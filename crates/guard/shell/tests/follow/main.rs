mod against_bash;
mod against_zsh;
mod commands;
mod gaps;
mod limits;
mod recorder;
