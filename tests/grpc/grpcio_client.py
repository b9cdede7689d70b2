"""Makes calls with grpcio, and prints the number of each one's status code.

Arguments: the address, the service config, and a JSON list of calls. A call gives its `timeout`
in seconds or null, and the `count` and `size` of its messages.
"""

import json
import sys

import grpc

PATH = "/grpc.health.v1.Health/Check"


def message(number, size):
    """A protobuf message whose first field holds `size` bytes."""
    length, rest = bytearray(), size
    while rest > 127:
        length.append(rest & 127 | 128)
        rest >>= 7
    return b"\n" + length + bytes([rest]) + bytes([number]) * size


def call(channel, timeout, count, size):
    messages = (message(number, size) for number in range(count))
    try:
        if count == 1:
            channel.unary_unary(PATH)(next(messages), timeout=timeout)
        else:
            channel.stream_unary(PATH)(messages, timeout=timeout)
    except grpc.RpcError as error:
        return error.code().value[0]
    return 0


address, config, calls = sys.argv[1:]
options = [
    ("grpc.service_config", config),
    ("grpc.enable_http_proxy", 0),
    ("grpc.per_rpc_retry_buffer_size", 65536),
]
with grpc.insecure_channel(f"ipv4:{address}", options) as channel:
    grpc.channel_ready_future(channel).result(timeout=30)
    print(json.dumps([call(channel, **each) for each in json.loads(calls)]))
