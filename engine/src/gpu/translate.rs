//! Validation of WGSL, and its translation to the other shader languages, by naga.

use crate::error::{Error, Result, bail, error};
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use std::str::FromStr;

/// A language in which a kernel can be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// What the engine writes, and browsers compile.
    Wgsl,
    /// For Vulkan.
    Spirv,
    /// For Metal.
    Msl,
    /// For DX12.
    Hlsl,
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "wgsl" => Self::Wgsl,
            "spirv" => Self::Spirv,
            "msl" => Self::Msl,
            "hlsl" => Self::Hlsl,
            _ => bail!(
                Unsupported,
                "unknown shader language {name:?}; the languages are wgsl, spirv, msl, hlsl"
            ),
        })
    }
}

/// The code of one kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ShaderCode {
    /// WGSL, MSL or HLSL.
    Text(String),
    /// A SPIR-V module.
    Words(Vec<u32>),
}

pub fn parse(source: &str) -> Result<naga::Module> {
    naga::front::wgsl::parse_str(source)
        .map_err(|fault| error!(Internal, "a shader is not WGSL: {}", fault.emit_to_string(source)))
}

fn validate(module: &naga::Module) -> Result<ModuleInfo> {
    Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(module)
        .map_err(|fault| error!(Internal, "a shader is invalid: {fault:?}"))
}

pub fn translate(source: String, language: Language) -> Result<ShaderCode> {
    let module = parse(&source)?;
    let info = validate(&module)?;
    let failed = |fault: &dyn std::error::Error| {
        error!(Internal, "a shader does not translate to {language:?}: {fault}")
    };
    Ok(match language {
        Language::Wgsl => ShaderCode::Text(source),
        Language::Spirv => {
            let options = spv::Options { lang_version: (1, 3), ..Default::default() };
            let words = spv::write_vec(&module, &info, &options, None);
            ShaderCode::Words(words.map_err(|fault| failed(&fault))?)
        }
        Language::Msl => {
            let options = msl::Options { lang_version: (2, 1), ..Default::default() };
            let written = msl::write_string(&module, &info, &options, &Default::default());
            ShaderCode::Text(written.map_err(|fault| failed(&fault))?.0)
        }
        Language::Hlsl => {
            let (mut text, options, pipeline) = Default::default();
            let mut writer: hlsl::Writer<&mut String> =
                hlsl::Writer::new(&mut text, &options, &pipeline);
            writer.write(&module, &info, None).map_err(|fault| failed(&fault))?;
            ShaderCode::Text(text)
        }
    })
}
