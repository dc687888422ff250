//! The asset service.
