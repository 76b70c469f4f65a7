#![cfg_attr(fuzzing, no_main)]

kingsentry_fuzz::target!(kingsentry_fuzz::shell);
