from lshsk.core.types cimport Single

ctypedef struct Evidence:
    Single fit, bent_fit, clean_fit, whole_fit, bend
    Single missing, worst_missing, extra, worst_extra, leads_missing
    Single ink_error, worst_ink_missing, worst_ink_extra, pen
    Single loose_share, loose_missing, worst_whole, stray_inside, attached_inside
    Single attached_around, stray_around, contrast, inverted, grain
    Single worst_edge, mean_edge, sharp_ink, solid_missing, solid_extra, mean_ink, fill_missing, fill_extra
    Single odd_edge, odd_ink
    Single complexity, slanted, side

ctypedef Evidence* EvidencePtr
