"""`permessage-deflate` for large frames only. No state is kept between frames, so sockets can share the output."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

from websockets.exceptions import PayloadTooBig
from websockets.extensions import Extension, ServerExtensionFactory
from websockets.extensions.permessage_deflate import ServerPerMessageDeflateFactory
from websockets.frames import Frame, Opcode
from websockets.typing import ExtensionParameter

_STANDARD = ServerPerMessageDeflateFactory(server_no_context_takeover=True, client_no_context_takeover=True)
_LARGE_FRAME = 16 * 1024
_MOST_INFLATED = 512 * 1024
_FLUSH_MARK = b"\x00\x00\xff\xff"


class LargeFrameDeflate(ServerExtensionFactory, Extension):
    """Negotiates and applies compression for one socket. `window_bits` is 0 unless the client agrees to it.

    Set `inflated` to 0 before each read. It limits what one read may inflate to, which could be thousands of frames.
    """

    name = _STANDARD.name
    inflated = window_bits = 0

    def process_request_params(
        self, params: Sequence[ExtensionParameter], accepted_extensions: Sequence[Extension]
    ) -> tuple[list[ExtensionParameter], Extension]:
        answer, self._standard = _STANDARD.process_request_params(params, accepted_extensions)
        self.window_bits = int(dict(answer).get("server_max_window_bits") or zlib.MAX_WBITS)
        return answer, self

    def encode(self, frame: Frame) -> Frame:
        if not self.window_bits or frame.opcode is not Opcode.TEXT or len(frame.data) < _LARGE_FRAME:
            return frame
        deflater = zlib.compressobj(level=1, wbits=-self.window_bits)
        data = deflater.compress(frame.data) + deflater.flush(zlib.Z_SYNC_FLUSH)
        return Frame(Opcode.TEXT, data.removesuffix(_FLUSH_MARK), rsv1=True)

    def decode(self, frame: Frame, *, max_size: int | None = None) -> Frame:
        frame = self._standard.decode(frame, max_size=max_size)
        self.inflated += len(frame.data)
        if self.inflated > _MOST_INFLATED:
            raise PayloadTooBig(None, _MOST_INFLATED)
        return frame


@lru_cache(maxsize=4)
def serialized(texts: tuple[str, ...], window_bits: int) -> bytes:
    """Messages as they go on the wire, which is the same for all of a table's sockets that compress alike."""
    deflate = LargeFrameDeflate()
    deflate.window_bits = window_bits
    return b"".join([Frame(Opcode.TEXT, text.encode()).serialize(mask=False, extensions=[deflate]) for text in texts])
