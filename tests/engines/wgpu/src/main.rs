//! Draws one fragment shader with wgpu, and writes its sRGB bytes to standard output.
//!
//!     draw-with-wgpu WIDTH HEIGHT ANISOTROPY SHADER.wgsl|spv TEXTURE.ktx2|dds ...
//!
//! Binding 0 is a trilinear sampler and 1 has the anisotropy. The textures follow.

use std::error::Error;
use std::io::Write;
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TARGET: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const WHOLE_SCREEN: &str = "@vertex fn main(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}";

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [width, height, anisotropy, shader, textures @ ..] = &arguments[..] else {
        return Err("too few arguments".into());
    };
    let size = Extent3d { width: width.parse()?, height: height.parse()?, depth_or_array_layers: 1 };
    let adapter = pollster::block_on(Instance::default().request_adapter(&Default::default()))?;
    let required_features = Features::TEXTURE_COMPRESSION_BC | Features::PASSTHROUGH_SHADERS;
    let (device, queue) =
        pollster::block_on(adapter.request_device(&DeviceDescriptor { required_features, ..Default::default() }))?;

    let views = textures.iter().map(|path| load(&device, &queue, path)).collect::<Result<Vec<_>>>()?;
    let (layout, group) = bindings(&device, anisotropy.parse()?, &views);
    let pipeline = pipeline(&device, &layout, &fragment_shader(&device, shader)?);
    let target = device.create_texture(&TextureDescriptor {
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        ..described(size, 1, TARGET)
    });
    let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
    let copy = device.create_buffer(&BufferDescriptor {
        label: None,
        size: (4 * size.width * size.height).into(),
        usage,
        mapped_at_creation: false,
    });

    let (mut encoder, view) =
        (device.create_command_encoder(&Default::default()), target.create_view(&Default::default()));
    let attachment =
        RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops: Operations::default() };
    let mut pass = encoder
        .begin_render_pass(&RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.draw(0..3, 0..1);
    drop(pass);
    let layout = TexelCopyBufferLayout { bytes_per_row: Some(4 * size.width), ..Default::default() };
    encoder.copy_texture_to_buffer(target.as_image_copy(), TexelCopyBufferInfo { buffer: &copy, layout }, size);
    queue.submit([encoder.finish()]);
    copy.map_async(MapMode::Read, .., |_| {});
    device.poll(PollType::wait_indefinitely())?;
    Ok(std::io::stdout().write_all(&copy.get_mapped_range(..)?)?)
}

fn described(size: Extent3d, mip_level_count: u32, format: TextureFormat) -> TextureDescriptor<'static> {
    let usage = TextureUsages::TEXTURE_BINDING;
    TextureDescriptor {
        label: None,
        size,
        mip_level_count,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

fn load(device: &Device, queue: &Queue, path: &str) -> Result<TextureView> {
    use {TextureFormat::*, ddsfile::DxgiFormat as Dxgi, ktx2::Format as Vk};
    let formats = [
        (Vk::BC7_SRGB_BLOCK, Dxgi::BC7_UNorm_sRGB, Bc7RgbaUnormSrgb),
        (Vk::BC5_UNORM_BLOCK, Dxgi::BC5_UNorm, Bc5RgUnorm),
        (Vk::BC4_UNORM_BLOCK, Dxgi::BC4_UNorm, Bc4RUnorm),
        (Vk::R8G8B8A8_UNORM, Dxgi::R8G8B8A8_UNorm, Rgba8Unorm),
        (Vk::R16G16B16A16_SFLOAT, Dxgi::R16G16B16A16_Float, Rgba16Float),
    ];
    let file = std::fs::read(path)?;
    let ([width, height, layers, levels], format, order, bytes) = if path.ends_with(".dds") {
        let dds = ddsfile::Dds::read(&file[..])?;
        let sizes = [dds.get_width(), dds.get_height(), dds.get_num_array_layers(), dds.get_num_mipmap_levels()];
        (
            sizes,
            formats.iter().find(|format| Some(format.1) == dds.get_dxgi_format()),
            TextureDataOrder::LayerMajor,
            dds.data,
        )
    } else {
        let reader = ktx2::Reader::new(&file)?;
        let (header, bytes) = (reader.header(), reader.levels().flat_map(|level| level.data).copied().collect());
        let sizes = [header.pixel_width, header.pixel_height, header.layer_count, header.level_count];
        (sizes, formats.iter().find(|format| Some(format.0) == header.format), TextureDataOrder::MipMajor, bytes)
    };
    let description =
        described(Extent3d { width, height, depth_or_array_layers: layers }, levels, format.ok_or("unknown format")?.2);
    let texture = device.create_texture_with_data(queue, &description, order, &bytes);
    Ok(texture
        .create_view(&TextureViewDescriptor { dimension: Some(TextureViewDimension::D2Array), ..Default::default() }))
}

fn bindings(device: &Device, anisotropy_clamp: u16, views: &[TextureView]) -> (BindGroupLayout, BindGroup) {
    let (mag_filter, min_filter, mipmap_filter) = (FilterMode::Linear, FilterMode::Linear, MipmapFilterMode::Linear);
    let samplers = [1, anisotropy_clamp].map(|anisotropy_clamp| {
        let trilinear = SamplerDescriptor { mag_filter, min_filter, mipmap_filter, ..Default::default() };
        device.create_sampler(&SamplerDescriptor { anisotropy_clamp, ..trilinear })
    });
    let array = BindingType::Texture {
        sample_type: TextureSampleType::default(),
        view_dimension: TextureViewDimension::D2Array,
        multisampled: false,
    };
    let filtering = BindingType::Sampler(SamplerBindingType::Filtering);
    let all = samplers
        .iter()
        .map(|sampler| (filtering, BindingResource::Sampler(sampler)))
        .chain(views.iter().map(|view| (array, BindingResource::TextureView(view))));
    let entry = |((ty, resource), binding)| {
        (
            BindGroupLayoutEntry { binding, visibility: ShaderStages::FRAGMENT, ty, count: None },
            BindGroupEntry { binding, resource },
        )
    };
    let (kinds, entries): (Vec<_>, Vec<_>) = all.zip(0..).map(entry).unzip();
    let layout = device.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries: &kinds });
    let group = device.create_bind_group(&BindGroupDescriptor { label: None, layout: &layout, entries: &entries });
    (layout, group)
}

fn from_wgsl(device: &Device, text: &str) -> ShaderModule {
    device.create_shader_module(ShaderModuleDescriptor { label: None, source: ShaderSource::Wgsl(text.into()) })
}

fn fragment_shader(device: &Device, path: &str) -> Result<ShaderModule> {
    if path.ends_with(".wgsl") {
        return Ok(from_wgsl(device, &std::fs::read_to_string(path)?));
    }
    let (bytes, entry) =
        (std::fs::read(path)?, [PassthroughShaderEntryPoint { name: "main".into(), workgroup_size: (0, 0, 0) }]);
    let description = ShaderModuleDescriptorPassthrough {
        spirv: Some(util::make_spirv_raw(&bytes)),
        entry_points: (&entry).into(),
        ..Default::default()
    };
    // SAFETY: glslang has just made it, with these bindings.
    Ok(unsafe { device.create_shader_module_passthrough(description) })
}

fn pipeline(device: &Device, group: &BindGroupLayout, fragment: &ShaderModule) -> RenderPipeline {
    let (entry_point, compilation_options) = (Some("main"), PipelineCompilationOptions::default);
    device.create_render_pipeline(&RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(group)],
            ..Default::default()
        })),
        vertex: VertexState {
            module: &from_wgsl(device, WHOLE_SCREEN),
            entry_point,
            compilation_options: compilation_options(),
            buffers: &[],
        },
        fragment: Some(FragmentState {
            module: fragment,
            entry_point,
            compilation_options: compilation_options(),
            targets: &[Some(TARGET.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
