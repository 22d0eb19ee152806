//! What the window needs of each system: the connection to the display, and the quirks of X11 and glibc.

use anyhow::{Result, anyhow};
use winit::event_loop::EventLoop;
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use winit::window::Window;

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn event_loop(under_renderdoc: bool) -> Result<EventLoop<()>> {
    let mut builder = EventLoop::builder();
    #[cfg(target_os = "linux")]
    {
        pass_over_late_presents();
        // RenderDoc cannot capture on Wayland, but every Wayland desktop can host an X11 window.
        if under_renderdoc {
            winit::platform::x11::EventLoopBuilderExtX11::with_x11(&mut builder);
        }
    }
    builder.build().map_err(|error| {
        let cause = error.to_string().rsplit(": ").next().unwrap_or_default().to_owned();
        anyhow!(
            "there is no display to open a window on ({cause}). To draw without one: tilemist render -o picture.png"
        )
    })
}

/// A driver may still present to a window that another program has just destroyed. It shares winit's connection, so
/// winit would take the error for one of its own, and panic before it could tell us that the window has gone.
#[cfg(target_os = "linux")]
fn pass_over_late_presents() {
    use x11_dl::xlib::{BadDrawable, XErrorEvent};
    winit::platform::x11::register_xlib_error_hook(Box::new(|_display, event| {
        // SAFETY: winit passes on the event that Xlib gave it.
        unsafe { (*event.cast::<XErrorEvent>()).error_code == BadDrawable }
    }));
}

/// What a surface is made from. winit names an X11 window to Xlib, but some drivers, such as SwiftShader, know only XCB.
pub fn surface_handles(window: &Window) -> Result<(RawDisplayHandle, RawWindowHandle)> {
    let handles = (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
    #[cfg(target_os = "linux")]
    if let (RawDisplayHandle::Xlib(server), RawWindowHandle::Xlib(window)) = handles {
        use anyhow::Context;
        use winit::raw_window_handle::{XcbDisplayHandle, XcbWindowHandle};
        let display = server.display.context("the window has no X display")?.as_ptr();
        // SAFETY: winit keeps its display open, and with it the connection underneath.
        let connection = unsafe { (x11_dl::xlib_xcb::Xlib_xcb::open()?.XGetXCBConnection)(display.cast()) };
        let server = XcbDisplayHandle::new(std::ptr::NonNull::new(connection), server.screen);
        return Ok((server.into(), XcbWindowHandle::new(u32::try_from(window.window)?.try_into()?).into()));
    }
    Ok(handles)
}

/// glibc raises this threshold as large blocks are freed, and then keeps such blocks in each thread's own heap. Scenes load
/// on ever new threads, so the process would grow with each. Setting the threshold holds it where it starts.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn return_large_blocks_when_freed() {
    // SAFETY: it changes only how later blocks are allocated, and no other thread has started.
    unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10) };
}
