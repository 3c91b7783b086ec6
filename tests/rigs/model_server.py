"""A stand-in for the model's server, for replies that real llama-server cannot be made to give."""

from .loopback import Loopback, chat_stream


class ModelServer(Loopback):
    """Gives the `replies` in turn, and the last one ever after. Each is text, or a function."""

    def __init__(self, *replies, slots=1):
        super().__init__(self._answer)
        self.replies = list(replies)
        self.props = {"modalities": {"vision": True}, "total_slots": slots}

    def _answer(self, request):
        if request.body is None:
            return self.props
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        return chat_stream([reply]) if isinstance(reply, str) else reply(request)

    def prompts(self):
        return [body["messages"][0]["content"][1]["text"] for body in self.posts()]
