//! What a shader asks of its pipeline, read from its SPIR-V.

use ash::vk::{DescriptorType, Format};
use rspirv_reflect::rspirv::dr::{self, Operand};
use rspirv_reflect::rspirv::grammar::CoreInstructionTable;
use rspirv_reflect::spirv::{ImageFormat, Op};
use rspirv_reflect::{BindingCount, Reflection};
use rustc_hash::FxHashSet;

use super::Shader;
use crate::{Error, Result, SetLayout};

/// A resource that a shader uses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// Its variable's name; empty in optimised code.
    pub name: String,
    pub set: u32,
    pub binding: u32,
    pub kind: DescriptorType,
    /// More than 1 for an array. One that a specialization constant sizes has that constant's default.
    pub length: u32,
    /// What a storage image is declared to hold, if that is a common format and the binding has a name.
    pub format: Option<Format>,
}

/// What a shader asks of its pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Interface {
    /// By set and binding. Those that it declares and never uses are left out.
    pub bindings: Vec<Binding>,
    /// The size of a compute shader's work group.
    pub group_size: Option<[u32; 3]>,
}

impl Shader<'_> {
    /// Reads the shader's interface from its code.
    pub fn interface(&self) -> Result<Interface> {
        let mut module = dr::load_words(self.words()?).map_err(|error| self.fault(error))?;
        let code = module.functions.iter().flat_map(dr::Function::all_inst_iter);
        let used: FxHashSet<_> =
            code.flat_map(|code| &code.operands).filter_map(Operand::id_ref_any).collect();
        module.types_global_values.retain(|global| {
            global.class.opcode != Op::Variable || global.result_id.is_some_and(|id| used.contains(&id))
        });
        // The library reads only plain constants as lengths.
        for global in module.types_global_values.iter_mut().filter(|own| own.class.opcode == Op::SpecConstant)
        {
            global.class = CoreInstructionTable::get(Op::Constant);
        }
        let reflection = Reflection::new(module);
        let mut bindings = Vec::new();
        for (set, found) in reflection.get_descriptor_sets().map_err(|error| self.fault(error))? {
            for (binding, info) in found {
                let length = match info.binding_count {
                    BindingCount::One => 1,
                    BindingCount::StaticSized(length) => length as u32,
                    BindingCount::Unbounded => u32::MAX,
                };
                let kind = DescriptorType::from_raw(info.ty.0.cast_signed());
                let format = storage_format(&reflection.0, &info.name);
                bindings.push(Binding { name: info.name, set, binding, kind, length, format });
            }
        }
        Ok(Interface { bindings, group_size: reflection.get_compute_group_size().map(Into::into) })
    }

    pub(super) fn words(&self) -> Result<Vec<u32>> {
        ash::util::read_spv(&mut std::io::Cursor::new(self.spirv)).map_err(|error| self.fault(error))
    }

    fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::Shader(format!("{}: {cause}", self.file))
    }
}

fn storage_format(module: &dr::Module, variable: &str) -> Option<Format> {
    let is_it = |name: &&dr::Instruction| matches!(name.operands.get(1), Some(Operand::LiteralString(own)) if own == variable);
    let defined = |id| module.types_global_values.iter().find(|global| global.result_id == Some(id));
    let mut names = module.debug_names.iter().filter(is_it);
    let pointer =
        defined(names.find_map(|name| defined(name.operands.first()?.id_ref_any()?))?.result_type?)?;
    let image = defined(pointer.operands.last()?.id_ref_any()?)?;
    let Some(Operand::ImageFormat(format)) = image.operands.get(6) else { return None };
    Some(match format {
        ImageFormat::Rgba32f => Format::R32G32B32A32_SFLOAT,
        ImageFormat::Rgba16f => Format::R16G16B16A16_SFLOAT,
        ImageFormat::Rg32f => Format::R32G32_SFLOAT,
        ImageFormat::Rg16f => Format::R16G16_SFLOAT,
        ImageFormat::R32f => Format::R32_SFLOAT,
        ImageFormat::R16f => Format::R16_SFLOAT,
        ImageFormat::R11fG11fB10f => Format::B10G11R11_UFLOAT_PACK32,
        ImageFormat::Rgba16 => Format::R16G16B16A16_UNORM,
        ImageFormat::Rgba8 => Format::R8G8B8A8_UNORM,
        ImageFormat::Rg8 => Format::R8G8_UNORM,
        ImageFormat::R8 => Format::R8_UNORM,
        ImageFormat::Rgba32ui => Format::R32G32B32A32_UINT,
        ImageFormat::R32ui => Format::R32_UINT,
        ImageFormat::R32i => Format::R32_SINT,
        _ => return None,
    })
}

impl Interface {
    /// A driver may crash on a binding that its layout lacks, so none is shown one.
    pub(super) fn check_against(&self, file: &str, sets: &[SetLayout]) -> Result<()> {
        self.bindings.iter().try_for_each(|&Binding { ref name, set, binding, kind, length, .. }| {
            if let Some(held) =
                sets.get(set as usize).map(SetLayout::array_length).filter(|&held| held < length)
            {
                return Err(Error::Shader(format!(
                    "{file}: `{name}` is an array, and its binding holds {held}"
                )));
            }
            let given = sets.get(set as usize).and_then(|set| *set.types().get(binding as usize)?);
            if given == Some(kind) {
                return Ok(());
            }
            let given = given.map_or("nothing".into(), |given| format!("a {given:?}"));
            Err(Error::Shader(format!(
                "{file}: set {set}, binding {binding} is a {kind:?}, and its pipeline has {given} there"
            )))
        })
    }
}
