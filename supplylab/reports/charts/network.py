"""The network by tier, from suppliers to customers, with the flow on each link."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from supplylab.experiments.run_data import RunData
from supplylab.reports.charts import style
from supplylab.reports.charts.style import shorten_text
from supplylab.scenarios import Scenario
from supplylab.sim.ledger import Entry
from supplylab.utils.grouping import group_by, sum_by_key

Node = tuple[str, str]  # kind, id
Link = tuple[Node, Node]
Waypoint = tuple[Node, int]  # a node in its own column, or a point where its links cross another column
LinkSegment = tuple[Waypoint, Waypoint]
Positions = dict[Waypoint, tuple[float, float]]
MAX_NODES_PER_TIER, MAX_SITE_TIERS = 10, 4
_COLORS = {"supplier": style.AMBER, "site": style.BLUE, "customer": style.GREEN}


@style.apply_style()
def plot_network(run: RunData, case: str = "") -> Figure:
    """Plot the flows of the first replication. A link's width shows its units, and `case` prefixes the title."""
    all_flows = dict.fromkeys(_iter_possible_links(run.scenario), 0.0)
    all_flows |= sum_by_key((link, entry.quantity) for entry in run.period_entries if (link := _get_link(entry)))
    throughput = sum_by_key((node, units) for link, units in all_flows.items() for node in link)
    tiers = _assign_tiers(list(all_flows), [("site", site.id) for site in run.scenario.sites])
    tiers = [sorted(nodes, key=lambda node: -throughput.get(node, 0)) for nodes in tiers]
    display_nodes = {node: _get_display_node(node, nodes) for nodes in tiers for node in nodes}
    flows = sum_by_key(((display_nodes[a], display_nodes[b]), units) for (a, b), units in all_flows.items())
    columns = {display_nodes[node]: column for column, nodes in enumerate(tiers) for node in nodes}
    routes = {link: _route_link(link, columns) for link in flows}
    segments = sum_by_key((segment, flows[link]) for link, route in routes.items() for segment in pairwise(route))
    positions = _compute_positions([*columns.items(), *chain(*routes.values())], list(segments))

    targets = {event.row.target for event in run.daily_summaries[0].scheduled_events}
    targets |= {line.site for line in run.scenario.lines if line.id in targets}

    row_count = max(Counter(column for _, column in positions).values())
    figure = style.create_chart(_describe_largest_flow(all_flows), 1.6 + 0.5 * row_count, case)
    axes = figure.subplots()
    _draw_segments(axes, segments, positions)
    _draw_nodes(axes, columns, positions, targets, limit=min(30, 84 // len(tiers)))
    axes.set_xticks(range(len(tiers)), [f"{nodes[0][0]}s" for nodes in tiers])
    axes.set(xlim=(-0.5, len(tiers) - 0.5), ylim=(1, 0), yticks=[], frame_on=False)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    width = "width: units (run 1)" if len(run.outcomes) > 1 else "width: units"
    legend = {width: Line2D([], [], color=style.GRAY, linewidth=4)}
    if not all(segments.values()):
        legend["not used"] = Line2D([], [], color=style.GRAY, linestyle=":")
    if targets & {name for _, name in columns}:
        legend["affected by an event"] = Line2D([], [], color=style.RED, linestyle="--")
    style.add_legend(figure, list(legend.values()), list(legend))
    return figure


def _describe_largest_flow(flows: dict[Link, float]) -> str:
    if not any(flows.values()):
        return "nothing enters or leaves a site"
    ((_, origin), (_, end)), units = max(flows.items(), key=lambda pair: pair[1])
    return f"the largest flow is {shorten_text(origin)} to {shorten_text(end)}, {style.format_rounded(units)} units"


def _draw_segments(axes: Axes, segments: dict[LinkSegment, float], positions: Positions) -> None:
    for segment, units in segments.items():
        ends = zip(*(positions[waypoint] for waypoint in segment), strict=True)
        width = 1 + 7 * units / (max(segments.values()) or 1)
        axes.plot(*ends, "-" if units else ":", color=style.GRAY, alpha=0.5 if units else 1, linewidth=width)


def _draw_nodes(axes: Axes, columns: dict[Node, int], positions: Positions, targets: set[str], limit: int) -> None:
    for (kind, name), column in columns.items():
        edge = {"edgecolor": style.RED, "linestyle": "--"} if name in targets else {"edgecolor": _COLORS[kind]}
        box = {"boxstyle": "round,pad=0.35", "facecolor": "white", "linewidth": 2, **edge}
        x, y = positions[(kind, name), column]
        axes.text(x, y, shorten_text(name, limit), ha="center", va="center", bbox=box, fontsize=9)


def _iter_possible_links(scenario: Scenario) -> Iterator[Link]:
    sites = {site.id for site in scenario.sites}
    yield from ((("supplier", offer.supplier), ("site", offer.site)) for offer in scenario.offers)
    for lane in scenario.lanes:
        yield ("site", lane.origin), ("site" if lane.destination in sites else "customer", lane.destination)


def _get_link(entry: Entry) -> Link | None:
    site = "site", entry.site
    if entry.kind == "purchased":
        return ("supplier", entry.party), site
    end = {"transferred": "site", "shipped": "customer"}.get(entry.kind)
    return (site, (end, entry.party)) if end else None


def _assign_tiers(links: list[Link], sites: list[Node]) -> list[list[Node]]:
    """Group the nodes into tiers. A site is in a later tier than the sites that supply it, up to `MAX_SITE_TIERS`."""
    depth = {node: 0 for link in links for node in link} or dict.fromkeys(sites, 0)
    for _ in range(MAX_SITE_TIERS - 1):
        for origin, end in links:
            if origin[0] == end[0] == "site":
                depth[end] = min(MAX_SITE_TIERS - 1, max(depth[end], depth[origin] + 1))
    tiers = group_by(depth, lambda node: {"supplier": -1, "customer": MAX_SITE_TIERS}.get(node[0], depth[node]))
    return [tiers[tier] for tier in sorted(tiers)]


def _get_display_node(node: Node, tier: list[Node]) -> Node:
    """Return `node`, or the one node that replaces the smallest in a `tier` of more than `MAX_NODES_PER_TIER`."""
    kept_count = MAX_NODES_PER_TIER - 1
    if len(tier) <= MAX_NODES_PER_TIER or node in tier[:kept_count]:
        return node
    return node[0], f"{tier[kept_count][1][:8]} and {len(tier) - kept_count - 1:,} more"


def _route_link(link: Link, columns: dict[Node, int]) -> list[Waypoint]:
    """Return a waypoint in each column that `link` crosses, so that it never passes through another node's box."""
    origin, end = link
    first, last = columns[origin], columns[end]
    step = 1 if first < last else -1
    return [(origin, first), *((origin, column) for column in range(first + step, last, step)), (end, last)]


def _compute_positions(waypoints: list[Waypoint], segments: list[LinkSegment]) -> Positions:
    """Order each column by the mean height of each waypoint's predecessors, to reduce link crossings."""
    positions: Positions = {}
    for column, members in sorted(group_by(dict.fromkeys(waypoints), lambda waypoint: waypoint[1]).items()):
        heights = defaultdict(list)
        for origin, end in segments:
            if origin in positions:
                heights[end].append(positions[origin][1])
        for row, waypoint in enumerate(sorted(members, key=lambda waypoint: fmean(heights[waypoint] or [1]))):
            positions[waypoint] = column, (row + 0.5) / len(members)
    return positions
