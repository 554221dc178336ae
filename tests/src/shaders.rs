//! Each kind of kernel in each shader language.

use crate::oracle::Host;
use crate::targets::{FLOATS, Outcome, cases};
use anygpu::{Device, Language, ShaderCode, StepKind};
use fastrand::Rng;

cases! { shared: kernels_translate_to_every_language }

const SPIRV_MAGIC: u32 = 0x0723_0203;

fn kernels_translate_to_every_language(device: Device) -> Outcome {
    for dtype in FLOATS {
        let x = Host::random(&[40, 40], dtype, &mut Rng::with_seed(1)).on(device);
        let result = (x.exp()?.matmul(&x)?.log()?.pow(&x)?.sum(0)? % x.max(1))?;
        let steps = result.explain()?.steps;
        let kernels = steps.iter().filter(|step| step.kind != StepKind::Transfer).count();
        let text_of = |language, marker: &str| {
            let shaders = result.shaders(language)?;
            assert_eq!(shaders.len(), kernels);
            let has_marker =
                |code: &ShaderCode| matches!(code, ShaderCode::Text(text) if text.contains(marker));
            assert!(shaders.iter().all(has_marker), "{shaders:?}");
            Ok(())
        };
        text_of(Language::Wgsl, "@compute")?;
        text_of(Language::Msl, "kernel void")?;
        text_of(Language::Hlsl, "[numthreads(")?;
        for code in result.shaders(Language::Spirv)? {
            assert!(matches!(code, ShaderCode::Words(words) if words[0] == SPIRV_MAGIC));
        }
    }
    Ok(())
}
