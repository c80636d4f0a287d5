import os

from langchain.agents import create_agent

from shop.stock import loaves_left

graph = create_agent(
    os.environ["SHOP_MODEL"],
    [loaves_left],
    system_prompt=f"You answer the telephone at {os.environ['SHOP_NAME']}.",
)
