//! A table as it was before the scene last moved, from which motion vectors follow.

use std::ops::Range;

use longshot_gpu::{Buffer, Frame, Result, vk};

#[derive(Default)]
pub(super) struct Earlier {
    /// Made when the scene first moves under a view that needs it.
    pub buffer: Option<Buffer>,
    /// The bytes in which it differs from the table.
    behind: Range<u64>,
}

impl Earlier {
    /// Catches up with `table`, of which the bytes `changing` are about to be written.
    pub(super) fn catch_up(
        &mut self,
        frame: &mut Frame,
        table: &Buffer,
        changing: Option<Range<u64>>,
    ) -> Result<()> {
        let buffer = match self.buffer.take().filter(|own| own.size() == table.size()) {
            Some(buffer) => buffer,
            None => {
                self.behind = 0..table.size();
                frame.gpu().buffer(
                    "Earlier places",
                    table.size(),
                    vk::BufferUsageFlags::UNIFORM_TEXEL_BUFFER,
                )?
            }
        };
        let Range { start, end } = std::mem::replace(&mut self.behind, changing.unwrap_or_default());
        frame.copy_buffer((table, start), (&buffer, start), end - start)?;
        self.buffer = Some(buffer);
        Ok(())
    }
}
