"""Tables in CSV files and workbooks: parsing, column mappings for ERP exports, and output."""
