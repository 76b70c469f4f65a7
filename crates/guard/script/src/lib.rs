//! Follows small Python, JavaScript, Ruby and Perl programs, and task files, without running them.
