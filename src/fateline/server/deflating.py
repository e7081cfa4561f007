"""Websocket compression for large frames alone. It keeps no state between them, so a frame is deflated once for all."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

from websockets.exceptions import PayloadTooBig
from websockets.extensions import Extension
from websockets.extensions.permessage_deflate import PerMessageDeflate, ServerPerMessageDeflateFactory
from websockets.frames import Frame, Opcode
from websockets.typing import ExtensionParameter

_LARGE_FRAME = 16 * 1024
_MOST_INFLATED = 512 * 1024
_FLUSH_MARK = b"\x00\x00\xff\xff"


class Deflation(ServerPerMessageDeflateFactory):
    """For one socket. Reset `inflated` at each read: without it, one read could unfold into thousands of frames."""

    def __init__(self) -> None:
        super().__init__(server_no_context_takeover=True, client_no_context_takeover=True)
        self.inflated = 0

    def process_request_params(
        self, params: Sequence[ExtensionParameter], accepted_extensions: Sequence[Extension]
    ) -> tuple[list[ExtensionParameter], PerMessageDeflate]:
        answer, agreed = super().process_request_params(params, accepted_extensions)
        return answer, _LargeOnly(self, agreed)


class _LargeOnly(PerMessageDeflate):
    def __init__(self, deflation: Deflation, agreed: PerMessageDeflate) -> None:
        super().__init__(True, True, agreed.remote_max_window_bits, agreed.local_max_window_bits)
        self._deflation = deflation

    def encode(self, frame: Frame) -> Frame:
        if frame.opcode is not Opcode.TEXT or len(frame.data) < _LARGE_FRAME:
            return frame
        return Frame(Opcode.TEXT, _deflated(bytes(frame.data), self.local_max_window_bits), rsv1=True)

    def decode(self, frame: Frame, *, max_size: int | None = None) -> Frame:
        frame = super().decode(frame, max_size=max_size)
        self._deflation.inflated += len(frame.data)
        if self._deflation.inflated > _MOST_INFLATED:
            raise PayloadTooBig(None, _MOST_INFLATED)
        return frame


@lru_cache(maxsize=4)
def _deflated(data: bytes, window_bits: int) -> bytes:
    deflater = zlib.compressobj(level=1, wbits=-window_bits)
    return (deflater.compress(data) + deflater.flush(zlib.Z_SYNC_FLUSH)).removesuffix(_FLUSH_MARK)
