//! What the colours and the columns of a profile mean.

use maud::{Markup, html};
use sim_report::cost::EXPLANATION;

use crate::text::prose;

pub fn colours() -> Markup {
    html! {
        p.legend {
            span.key.lanes { "an active lane" }
            span.key.idle-lanes { "an idle lane" }
            span.key { "work well spent" }
            span.key.wasteful { "waste" }
            span.key.unused { "memory not used" }
            span.key.share { "cost, beside the costliest" }
            span { "Choose a line to draw it." }
        }
    }
}

pub fn columns() -> Markup {
    html! { p.legend { span { "Counted on Warplab's simulator. " (prose(EXPLANATION)) } } }
}
