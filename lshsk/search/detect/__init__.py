"""Find a legend's marks on a sheet, from its pixels: propose places, align, weigh the evidence, settle rival claims."""
