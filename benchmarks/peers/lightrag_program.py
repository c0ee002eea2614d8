"""Runs in LightRAG's environment: `FORM URL STORE insert|replace FILE...`, or `FORM URL STORE retrieve QUESTION...`.

The form `shipped` is LightRAG with its defaults. `patched` has two changes in its favour: its stores are written once,
at the end, and not after each document or question; and one TLS context serves all requests.
"""

import asyncio
import json
import logging
import ssl
import sys
import time
from contextlib import asynccontextmanager, nullcontext
from functools import cache, partial
from pathlib import Path

from lightrag import LightRAG, QueryParam
from lightrag.llm.openai import openai_complete_if_cache, openai_embed
from lightrag.utils import EmbeddingFunc

DIMENSIONS = 384


@asynccontextmanager
async def writing_once(rag):
    """Each store that asks to be written is written when the block ends."""
    stores, due = rag._index_storages(), set()

    async def later(number):
        due.add(number)
        return True

    for number, store in enumerate(stores):
        store.index_done_callback = partial(later, number)
    yield
    for number, store in enumerate(stores):
        del store.index_done_callback
        if number in due:
            await store.index_done_callback()


async def insert(rag, files):
    paths = list(map(Path, files))
    texts, names = [path.read_text(encoding="utf-8") for path in paths], [path.name for path in paths]
    await rag.ainsert(texts, ids=[path.stem for path in paths], file_paths=names)
    graph = await rag.chunk_entity_relation_graph._get_graph()
    processed = (await rag.get_processing_status())["processed"]
    return {"documents": processed, "nodes": graph.number_of_nodes(), "edges": graph.number_of_edges()}


async def replace(rag, files):
    for file in files:
        deleted = await rag.adelete_by_doc_id(Path(file).stem)
        if deleted.status != "success":
            raise SystemExit(f"LightRAG did not delete {file}: {deleted.message}")
    return await insert(rag, files)


async def retrieve(rag, questions):
    rows = []
    for question in questions:
        started = time.process_time()
        found = await rag.aquery_data(question, QueryParam(enable_rerank=False))
        rows.append({"cpu_s": time.process_time() - started, "passages": len(found["data"].get("chunks", ()))})
    return rows


async def main(form, url, store, action, *arguments):
    logging.disable(logging.WARNING)
    if is_patched := form == "patched":
        ssl.create_default_context = cache(ssl.create_default_context)
    server = {"base_url": url, "api_key": "none"}
    rag = LightRAG(
        working_dir=store,
        llm_model_func=partial(openai_complete_if_cache, "stand-in", **server),
        embedding_func=EmbeddingFunc(DIMENSIONS, partial(openai_embed.func, **server), max_token_size=8192),
    )
    await rag.initialize_storages()
    async with writing_once(rag) if is_patched else nullcontext():
        result = await {"insert": insert, "replace": replace, "retrieve": retrieve}[action](rag, arguments)
    await rag.finalize_storages()
    print(json.dumps(result))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
