use kingsentry_testkit::real::QwenCode;

use crate::scenarios::every_scenario;

every_scenario!(QwenCode);
every_scenario!(QwenCode => scenarios:
    a_missing_program_does_not_lock_the_person_out,
    only_the_persons_words_count_as_a_prompt
);
