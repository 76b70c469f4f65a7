//! The IELTS coach.
