//! The `--arg` of a texture: `[linear:][TYPE:]WHAT`.

use cust_ext::Filter;
use util_text::typed::excerpt;

use crate::arguments::{Arguments, Slot};
use crate::buffer::Sampling;
use crate::element::Element;
use crate::kernel::TextureUse;
use crate::number::Scalar;
use crate::spelling::{is_buffer, split_type, with_kind};

impl Arguments {
    pub fn add_texture(
        &mut self,
        slot: &mut Slot,
        usage: TextureUse,
        text: &str,
    ) -> Result<(), String> {
        let (filter, text) = match text.split_once(':') {
            Some(("linear", rest)) => (Filter::Linear, rest),
            Some(("nearest", rest)) => (Filter::Nearest, rest),
            _ => (Filter::Nearest, text),
        };
        let text = with_kind(text);
        let (type_name, what) = split_type(&text)?;
        if !is_buffer(what) || what.starts_with("out") {
            return Err("a texture takes values, such as `image:photo.png` or `ramp:8x8`".into());
        }
        let stated = type_name.and_then(Element::named);
        let declared = (usage.channels).and_then(|count| Element::named(&format!("f32x{count}")));
        let element = match (declared, stated) {
            (Some(declared), Some(stated)) if declared != stated => {
                return Err(format!("its texels are {declared}. Leave the type out"));
            }
            (declared, stated) => declared.or(stated).ok_or_else(|| {
                let what = excerpt(what);
                format!("say what a texel is: `f32:{what}`, or `f32x4:{what}` for four channels")
            })?,
        };
        if element.only_scalar() != Some(Scalar::F32) || !matches!(element.lanes(), 1 | 4) {
            return Err(format!(
                "`run` makes textures of f32 or f32x4, and not of {element}"
            ));
        }
        let sampling = match usage.form {
            "1d.f32.s32" if filter == Filter::Linear => {
                return Err("a texture that is fetched by index has no filter".into());
            }
            "1d.f32.s32" => Sampling::ByIndex,
            "2d.f32.f32" | "2d.f32.s32" => Sampling::ByPosition(filter),
            _ => {
                return Err(
                    "`run` makes textures for `tex1Dfetch` and `tex2D` of floats, and this \
                            kernel reads one in another way"
                        .into(),
                );
            }
        };
        let buffer = self.add_buffer(slot, 0, slot.name.clone(), what, element)?;
        if buffer.length == 0 {
            return Err("a texture needs at least one texel".into());
        }
        if sampling != Sampling::ByIndex && buffer.shape.len() != 2 {
            return Err(
                "a 2-D texture needs rows: a picture, a table, or a size such as 8x8".into(),
            );
        }
        buffer.sampling = Some(sampling);
        Ok(())
    }
}
