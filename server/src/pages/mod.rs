pub fn routes() -> crate::app::Routes { crate::app::Routes::new() }
