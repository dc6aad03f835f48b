"""Your own OpenAI loop, scored by the simulator.

supplylab run smart-home-hub --planner examples/own_agent.py:agent
"""

from openai import OpenAI

MODEL, MAX_TURNS = "gpt-6-luna", 30


def agent(session):
    """Let the model call the tools of `session` until it finishes, stops calling tools or reaches `MAX_TURNS`."""
    client, tools = OpenAI(), session.tools()
    history = [{"role": "user", "content": f"{session.briefing()}\nUse the tools, and call finish when you are done."}]
    for _ in range(MAX_TURNS):
        response = client.responses.create(model=MODEL, input=history, tools=tools)
        session.report_tokens(response.usage.input_tokens, response.usage.output_tokens, MODEL)
        history += response.output
        calls = [item for item in response.output if item.type == "function_call"]
        for call in calls:
            output = session.answer(call.name, call.arguments)
            history.append({"type": "function_call_output", "call_id": call.call_id, "output": output})
        if session.finished or not calls:
            return
