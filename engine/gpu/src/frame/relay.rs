//! Bringing a small image back to the host in frame after frame, without waiting and without allocating.

use bytemuck::Pod;

use super::{FRAMES_IN_FLIGHT, Frame, Region};
use crate::{Buffer, Gpu, Image, Result};

/// One more than can be in flight, so that one has always arrived.
const SLOTS: usize = FRAMES_IN_FLIGHT + 1;

/// Copies of an image on their way from the device, each with a note `N` on how it was made.
pub struct Relay<N> {
    route: Option<Route>,
    /// For each buffer, the frame that fills it.
    sent: [Option<(u64, N)>; SLOTS],
}

struct Route {
    buffers: Vec<Buffer>,
    size: u64,
    gpu: Gpu,
}

impl<N> Default for Relay<N> {
    fn default() -> Self {
        Self { route: None, sent: [const { None }; SLOTS] }
    }
}

impl<N> Relay<N> {
    /// Sends the first level and layer of `image`, as it is at this point of the frame.
    pub fn send(&mut self, frame: &mut Frame, image: &Image, note: N) -> Result<()> {
        let (copy, size) = Region::default().copy(image)?;
        let route = match self.route.take().filter(|route| route.size == size) {
            Some(route) => route,
            None => {
                self.forget();
                let buffers = (0..SLOTS).map(|_| frame.host_buffer(size)).collect::<Result<_>>()?;
                Route { buffers, size, gpu: frame.gpu.clone() }
            }
        };
        let slot = frame.number as usize % SLOTS;
        frame.fill_for_host(&route.buffers[slot], |frame, target| frame.copy_out(image, copy, target));
        (self.route, self.sent[slot]) = (Some(route), Some((frame.number, note)));
        Ok(())
    }

    /// Whether a copy has been sent and not received.
    pub fn is_pending(&self) -> bool {
        self.sent.iter().any(Option::is_some)
    }

    /// Drops the copies that have not been received.
    pub fn forget(&mut self) {
        self.sent.fill_with(|| None);
    }

    /// Gives `read` the texels of the latest copy that has arrived, if there is one, and drops those before it.
    pub fn receive<T: Pod, R>(&mut self, read: impl FnOnce(&[T], N) -> R) -> Option<R> {
        // Nothing arrives from a lost device.
        let finished = self.route.as_ref()?.gpu.device.finished_frame().unwrap_or_else(|_| {
            self.sent.fill_with(|| None);
            0
        });
        self.take(finished, read)
    }

    /// As [`receive`](Self::receive), after running what `frame` has recorded so far and waiting for it.
    pub fn receive_now<T: Pod, R>(
        &mut self,
        frame: &mut Frame,
        read: impl FnOnce(&[T], N) -> R,
    ) -> Result<Option<R>> {
        frame.drain()?;
        Ok(self.take(frame.number, read))
    }

    fn take<T: Pod, R>(&mut self, finished: u64, read: impl FnOnce(&[T], N) -> R) -> Option<R> {
        let route = self.route.as_ref()?;
        let arrived = (self.sent.iter_mut().zip(&route.buffers))
            .filter_map(|(sent, buffer)| Some((sent.take_if(|(frame, _)| *frame <= finished)?, buffer)));
        let ((_, note), buffer) = arrived.max_by_key(|((frame, _), _)| *frame)?;
        // SAFETY: the mapping holds `size` bytes, and the last commands that write them have finished.
        let bytes =
            unsafe { std::slice::from_raw_parts(buffer.mapped().ok()?.as_ptr(), route.size as usize) };
        Some(read(bytemuck::try_cast_slice(bytes).ok()?, note))
    }
}
