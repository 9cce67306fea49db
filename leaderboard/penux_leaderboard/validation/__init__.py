"""Development beside other patients: parts for a validation's page and for named hold-outs."""
