"""Patterns for the headers, file names and statuses of ERP exports. To make `import` detect a term, add it here."""

_ID = "(no|nr|num|number|id|code|ref|key)?"
_QTY = "(qty|quantity|units|menge)"
_DONE = "(shipped|shpd|delivered|dlvd|deliv|del|received|rcvd|recvd|recd|rec|completed?|compl?|fulfill?ed|built|done"
_DONE += "|produced|made|finished|reportedasfinished|dispatched|despatched|fulfilledreceived|gr|gelieferte?|we)"
_OPEN = "(open|remaining|rem|outstanding|unshipped|left|offene?|rest|(still)?tobe(delivered|received|shipped))"
_TIME = "(h|hrs?|hours?|mins?|minutes?|secs?|seconds?)"
_PER_UNIT = "((per|a)?(unit|pc|piece|ea))?"
_LEVEL = f"(level|point|pt|{_QTY})?"

HEADER_PATTERNS = {  # for each role of a column, patterns for its normalized header, most specific first
    "component": [f"(bom)?(component|comp|child|ingredient|member|komponente)(item|part|material)?{_ID}|idnrk"],
    "item": [
        "(item|material|sku|part|product|article|artikel|stock)(no|nr|num|number|nummer|id|code)|matnr",
        "item|material|sku|part|product|article|artikel",
    ],
    "parent": [f"(parent|assembly|finished|header)(item|part|good|material)?{_ID}"],
    "site": [
        f"(site|plant|plnt|werks?){_ID}",
        f"(warehouse|whse?|dc|distributioncent(er|re)|depot|branch|lager){_ID}",
        f"((inventory)?location|store|shipfrom|(delivering|shipping)(plant|site|warehouse)){_ID}",
    ],
    "origin": [f"(origin|(from|origin|source|supplying|sending)(site|plant|warehouse|whse|location)){_ID}"],
    "destination": [f"(destination|dest|(to|destination|dest|receiving)(site|plant|warehouse|whse|location)){_ID}"],
    "customer": [
        f"(customer|cust|client|kunden?|soldto(party|pt)?){_ID}|kunnr",
        f"(shipto(party)?|account|customername){_ID}",
    ],
    "supplier": [
        f"(preferred|primary|default|fixed|main)?(supplier|vendor|lieferant){_ID}|lifnr",
        "(supplier|vendor)(name|supplyingplant)|nameof(supplier|vendor)",
    ],
    "source": ["source(ofsupply)?|(supply|replenishment)source|(replenish|supplied|sourced)(from|by)"],
    "work_order": [f"(wo|mo|workorder|productionorder|prodorder|manufacturingorder|job|fertigungsauftrag){_ID}|aufnr"],
    "purchase_order": [f"(po|purchaseorder|purch(asing)?doc(ument)?|bestellung){_ID}|ebeln"],
    "order": [f"(so|salesorder|(sales|sd)doc(ument)?|customerorder|order|auftrag|auftrags){_ID}|vbeln"],
    "line": [
        f"((manufacturing)?work(cent(er|re)|ctr)|wc|machine|resource|productionline|prodline|arbeitsplatz){_ID}|arbpl",
        "line",
    ],
    "name": ["(item|material|part|product)?(description|desc|text)|(item|product|display)name|bezeichnung", "name"],
    "open": [
        f"{_OPEN}(order|po)?{_QTY}|{_QTY}({_OPEN}|due)|(balance|bal)({_QTY}|due)",
        f"{_OPEN}|balance|deliver(y)?remainder",
    ],
    "backordered": [f"{_QTY}?backorder(ed)?{_QTY}?"],
    "on_hand": [
        f"(location)?{_QTY}?(onhand|instock|stock|unrestricted(use)?(stock)?|inventory|soh|bestand){_QTY}?|labst|qoh",
        f"(location)?available{_QTY}?",
    ],
    "forecast": [f"(forecast(ed)?|fcst|prognose)(demand|{_QTY})?"],
    "quantity": [
        f"{_QTY}(per|ordered|ord|perassembly)?|(ord|order(ed)?|planned|po|wo|comp(onent)?|member|bom|sales){_QTY}",
        f"(target|scheduled|totalorder|bestell|auftrags){_QTY}|order{_QTY}item|kwmeng|gamng",
        "ordered|demand|customerorders|sold|actuals?",
    ],
    "received": ["(receipt|received|gr|goodsreceipt|arrival|arrived)(date|on)|datereceived|received|wareneingang"],
    "done": [f"(total)?({_QTY}{_DONE}|{_DONE}{_QTY}|{_DONE})(todate|sofar)?|wemng"],
    "confirmed": [f"(confirmed|conf)(yield)?{_QTY}|{_QTY}confirmed|confirmedyield"],
    "cancelled": [f"{_QTY}(cancell?ed|canc|cxl)|(cancell?ed|canc|cxl){_QTY}"],
    "placed": [
        "(order(ed)?|po|so|doc(ument)?|created|creation|entry|placed)(date|on)|date(ordered|created)|placed"
        "|(bestell|auftrags|beleg)datum|bedat"
    ],
    "due": [
        "(due|req(uested|uired|d)?|promised?|confirmed|expected|planned|scheduled|need)"
        "(delivery|deliv|dlv|receipt|ship)?(date|dt|by|on)?|eta|(duedate)?receiveby(date)?",
        "(delivery|deliv|dlv|ship)(date|dt)|liefer(datum|termin)|eindt|edatu",
    ],
    "release": ["(planned|basic|bsc|scheduled|production)?(start|release)(date)?"],
    "date": ["date|day|datum|period|week|month|weekstart(ing)?"],
    "status": ["(order|line|po|so|wo|item|system|document)?(status|state)"],
    "deleted": ["deletion(indicator|ind|flag)|deleted|reasonforrejection|rejectionreason|cancell?ed|loekz"],
    "closed": ["(line)?closed|deliv(ery)?compl(eted)?(indicator|ind)?|elikz"],
    "price": ["(sales|selling|list|base|retail)price|verkaufspreis"],
    "purchase_price": ["(last)?(purchase|vendor|supplier|buy)price|einkaufspreis"],
    "unit_price": ["(unit|net)?price|preis|(item)?rate|netpr"],
    "cost": ["(unit|standard|std|(location)?average|avg)?cost|(standard|std|moving(average|avg)?)price|stprs"],
    "price_unit": ["price(unit|per|qty)|per|preiseinheit|peinh"],
    "base_quantity": [f"bas(e|is){_QTY}|bmsch|bmeng"],
    "lead_time": [
        "((planned|pl|purchase|vendor|supplier)?(lead|delivery|deliv)time|lt|transit(time)?|lieferzeit)"
        "(in)?(days|d|weeks|wks)?|plifz"
    ],
    "reorder_point": [
        f"(location)?(reorder(point|pt|level)|rop|orderpoint|meldebestand|minbe)|min(imum)?stock{_LEVEL}"
    ],
    "order_up_to": [
        f"max(imum)?(stock|inventory|onhand)?{_LEVEL}|orderupto{_LEVEL}|(location)?preferredstocklevel|mabst"
        "|höchstbestand"
    ],
    "minimum": [f"min(imum)?(inventory|onhand)?{_LEVEL}"],  # a reorder point or a minimum order quantity, by context
    "lot": [f"reorder{_QTY}|roq|eoq|fixed(lotsize|order{_QTY})|bstfe"],
    "min_quantity": [f"moq|min(imum)?(order|purchase){_QTY}?|min(imum)?lotsize|mindestmenge"],
    "pack_size": ["pack(size|qty)?|(re)?ordermultiple|roundingvalue"],
    "safety_stock": ["(location)?safetystock(level)?|sicherheitsbestand|eisbe"],
    "hours_per_unit": [
        f"(run|machine|cycle|processing)(time|rate)?(in)?{_TIME}{_PER_UNIT}|{_TIME}(per|a)?(unit|pc|piece)",
        f"(run|machine|cycle|processing)time{_PER_UNIT}|bearbeitungszeit",
    ],
    "setup_hours": [f"(setup|changeover)(time)?(in)?{_TIME}?|rüstzeit"],
    "time_unit": ["time(unit|uom)"],
    "daily_hours": ["(available|capacity|working)?(hours|hrs)(per|a)?day|daily(hours|hrs)"],
    "step": [f"(step|operation|oper|op|activity|operationactivity|seq|vorgang)(seq|sequence)?{_ID}"],
    "mode": ["(transport|shipping|ship)?(mode|method)|modeoftransport|shipvia"],
    "freight": ["(freight|cost|rate)(cost)?(per|a)?unit|unitfreight"],
    "shipment_cost": ["(freight|cost|rate)(per|a)?(shipment|trip|load|truck)|(shipment|fixed)cost"],
    "priority": ["(customer|delivery)?priority"],
    "unit": ["uom|units?|(base|order|sales|stock|component)?unit(ofmeasure)?|bun|oun|meins"],
    "currency": ["currency|curr|crcy|währung|waers"],
}
# A column of flags or dates never has one of these roles, whatever its header.
NUMERIC_ROLES = ("open", "backordered", "done", "confirmed", "cancelled", "on_hand", "price_unit")

# The table that a file or sheet name suggests, for use where the headers are ambiguous. The first match applies.
FILE_NAME_PATTERNS = {
    "past": "hist|past|invoice|(?<!un)shipped|receipt",
    "routings": "routing|operations|arbeitsplan",
    "bom": r"\bboms?\b|bills? of mat|stückliste",
    "rules": "min ?max|reorder|replenish",
    "lanes": r"\b(lanes?|routes?|transit|freight)\b",
    "runs": r"work ?order|production|\bwos?\b",
    "offers": "price|info ?record|terms",
    "inbound": r"purchas|inbound|\bpos?\b",
    "demand": "forecast|fcst|demand|prognose",
    "orders": r"sales|backlog|customer ?order|\bsos?\b",
    "stock": "stock|inventory|on ?hand|bestand",
    "customers": "customer|client|kunden",
    "items": r"item|material|\bparts?\b|product|article|artikel|sku",
}
_DOCUMENT = f"doc(ument)?{_ID}"
TABLE_HEADER_PATTERNS = {  # generic headers, which have a role only if the file's name suggests that table
    "orders": {"customer": "name|entity", "order": _DOCUMENT},
    "inbound": {"supplier": "name|entity", "purchase_order": _DOCUMENT},
    "runs": {"work_order": _DOCUMENT},
    "items": {"item": "name|id|no"},
    "customers": {"customer": "name|id|no|companyname"},
    "lanes": {"origin": "(ship)?from|source", "destination": "(ship)?to", "lead_time": "days"},
}

FINISHED_STATUS = r"closed|complete|invoiced|^(fully )?(shipped|delivered|received|billed|built)$|\b(teco|clsd|dlv)\b"
UNFINISHED_STATUS = r"part|\bnot\b|\bun|incomplete|pending|to be"  # as in `Partially completed`
CANCELED_STATUS = "cancel|storn|deleted|reject|void"
FALSE_VALUES = ("no", "n", "false", "f", "0", "nein", "-")  # in a column of flags

UNITS_PER_HOUR = {"h|hrs?|hours?|std": 1, "mins?|minutes?": 60, "s|secs?|seconds?": 3600}
WEEKS_PATTERN = "weeks|wks"
