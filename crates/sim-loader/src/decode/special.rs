//! The names of the [special registers](https://docs.nvidia.com/cuda/parallel-thread-execution/#special-registers).

use ptx_parser::Type;
use sim_events::Register;
use simulator::load_error::Result;
use simulator::program::Special;

use super::Decoder;
use crate::legal::operands::special_register_fits;

impl<'a> Decoder<'a> {
    pub(super) fn special(&mut self, name: &'a str, ty: Type) -> Result<Register> {
        let register = self.special_named(name)?;
        if !special_register_fits(self.opcode, name, ty) {
            return self.malformed(format!(
                "`{name}` must first be read with an integer `mov` of its size"
            ));
        }
        Ok(register)
    }

    fn special_named(&mut self, name: &'a str) -> Result<Register> {
        let (stem, axis) = match name.split_once('.') {
            Some((stem, axis)) => (
                stem,
                ["x", "y", "z"].iter().position(|&known| known == axis),
            ),
            None => (name, None),
        };
        let lane_mask =
            |below: bool, own: bool, above: bool| Special::LaneMask { below, own, above };
        let special = match (stem, axis) {
            ("%tid", Some(axis)) => Special::ThreadIndex(axis),
            ("%ntid", Some(axis)) => Special::BlockSize(axis),
            // A block is always a cluster by itself.
            ("%cluster_ctaid", Some(_)) | ("%cluster_ctarank" | "%is_explicit_cluster", None) => {
                return Ok(Register::ZERO);
            }
            ("%cluster_nctaid", Some(_)) | ("%cluster_nctarank", None) => {
                return Ok(self.rows.literal(1));
            }
            ("%ctaid" | "%clusterid", Some(axis)) => Special::BlockIndex(axis),
            ("%nctaid" | "%nclusterid", Some(axis)) => Special::GridSize(axis),
            _ => match name {
                "%laneid" => Special::Lane,
                "%warpid" => Special::Warp,
                "%lanemask_eq" => lane_mask(false, true, false),
                "%lanemask_lt" => lane_mask(true, false, false),
                "%lanemask_le" => lane_mask(true, true, false),
                "%lanemask_gt" => lane_mask(false, false, true),
                "%lanemask_ge" => lane_mask(false, true, true),
                "%smid" => Special::Multiprocessor,
                "%clock" | "%clock64" => Special::Clock,
                "%globaltimer" | "%globaltimer_lo" => Special::Nanoseconds,
                "%dynamic_smem_size" => Special::DynamicSharedBytes,
                "%total_smem_size" => Special::TotalSharedBytes,
                "%envreg1" | "%envreg2" => {
                    self.uses.syncs_grid = true;
                    Special::GridWorkspace {
                        is_high: name == "%envreg1",
                    }
                }
                "%nsmid" => return Ok(self.rows.literal(self.card.multiprocessors.into())),
                "%nwarpid" => {
                    return Ok(self
                        .rows
                        .literal((self.card.threads_per_multiprocessor / 32).into()));
                }
                _ if [
                    "%envreg",
                    "%pm",
                    "%gridid",
                    "%clock_hi",
                    "%globaltimer_hi",
                    "%aggr_smem_size",
                    "%reserved_smem_offset",
                    "%current_graph_exec",
                ]
                .iter()
                .any(|known| name.starts_with(known)) =>
                {
                    return self.unsupported(format!("the special register `{name:.100}`"));
                }
                _ => return self.malformed(format!("`{name:.100}` is not defined")),
            },
        };
        if let Special::ThreadIndex(axis) | Special::BlockIndex(axis) = special {
            self.uses.indexes[axis] = true;
        }
        self.uses.cooperates |= matches!(
            special,
            Special::Lane | Special::Warp | Special::LaneMask { .. } | Special::Multiprocessor
        );
        Ok(self.read_special(special))
    }
}
