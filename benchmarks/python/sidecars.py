"""Serves one function from several kinds of server, each in processes of its own, until the input ends.

Usage: sidecars.py plain|batching FUNCTION text|model PROCESSES CALLERS

When all listen, it prints a line for each kind, and then an empty one. A line has these fields, with tabs
between them: the protocol, the server's name and settings, and the Unix socket of each process.
"""

import gc
import socket
import sys
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from multiprocessing import get_context
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import grpc
import uvicorn
import uvloop
from fastapi import FastAPI, Request, Response
from granian.server.embed.asyncio import Server as Granian

from sidecar_handlers import BatchingModel, Model, Service, Text

Server = Callable[[Service, str], None]


def _methods(unary: object, stream: object) -> list[Any]:
    methods = {
        "Unary": grpc.unary_unary_rpc_method_handler(unary),
        "Stream": grpc.stream_stream_rpc_method_handler(stream),
    }
    return [grpc.method_handlers_generic_handler("Sidecar", methods)]


def _grpc_threads(threads: int, service: Service, address: str) -> None:
    answer = service.blocking()
    methods = _methods(lambda body, _: answer(body), lambda bodies, _: map(answer, bodies))
    server = grpc.server(ThreadPoolExecutor(threads), methods)
    server.add_insecure_port(f"unix:{address}")
    server.start()
    server.wait_for_termination()


def _grpc_asyncio(service: Service, address: str) -> None:
    answer = service.awaitable()

    async def unary(body: bytes, _: object) -> bytes:
        return await answer(body)

    async def stream(_: AsyncIterator[bytes], context: Any) -> None:
        while (body := await context.read()) is not grpc.aio.EOF:
            await context.write(await answer(body))

    async def serve() -> None:
        server = grpc.aio.server(handlers=_methods(unary, stream))
        server.add_insecure_port(f"unix:{address}")
        await server.start()
        await server.wait_for_termination()

    uvloop.run(serve())


def _application(service: Service) -> Any:
    answer = service.awaitable()

    async def call(request: Request) -> Response:
        return Response(await answer(await request.body()))

    application = FastAPI(openapi_url=None)
    application.post("/")(call)
    return application


def _uvicorn(service: Service, address: str) -> None:
    uvicorn.run(
        _application(service),
        uds=address,
        loop="uvloop",
        http="httptools",
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        # A connection waits while the other servers and sides have their turns.
        timeout_keep_alive=3600,
    )


def _granian(service: Service, address: str) -> None:
    server = Granian(
        _application(service),
        uds=Path(address),
        interface="asginl",
        http="1",
        websockets=False,
        log_enabled=False,
    )
    uvloop.run(server.serve())


def _await_listening(process: BaseProcess, address: str) -> None:
    while process.is_alive():
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(address) == 0:
                return
        time.sleep(0.02)
    sys.exit(f"The server for {address} ended before it listened.")


def main(batching: str, function: str, kind: str, processes: str, callers: str) -> None:
    service = (Text if kind == "text" else BatchingModel if batching == "batching" else Model)(function)
    grpcio, fastapi = f"gRPC {version('grpcio')}", f"FastAPI {version('fastapi')}"
    servers: list[tuple[str, str, Server]] = [
        # A stream holds a thread for as long as it is open, and the unary calls need as many again.
        ("grpc", f"{grpcio} on threads", partial(_grpc_threads, 2 * int(callers))),
        ("grpc", f"{grpcio} on uvloop", _grpc_asyncio),
        ("http", f"{fastapi} on uvicorn {version('uvicorn')}", _uvicorn),
        ("http", f"{fastapi} on Granian {version('granian')}", _granian),
    ]
    # The servers' collectors need not scan the libraries and the model.
    gc.freeze()
    with TemporaryDirectory(prefix="pyferry-sidecars") as directory:
        started, lines = {}, []
        for number, (protocol, name, server) in enumerate(servers):
            addresses = [f"{directory}/{number}-{index}" for index in range(int(processes))]
            lines.append("\t".join([protocol, name, *addresses]))
            for address in addresses:
                started[address] = get_context("fork").Process(target=server, args=(service, address))
                started[address].start()
        try:
            for address, process in started.items():
                _await_listening(process, address)
            print(*lines, "", sep="\n", flush=True)
            sys.stdin.read()
        finally:
            for process in started.values():
                process.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
