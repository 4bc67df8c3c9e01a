from lshsk.core.types cimport Single

# A "worst" is the greatest mean over a spot the size of an arrowhead. An "odd" is a worst over the mean.
ctypedef struct Evidence:
    # Correlations of the direction maps: as aligned, bent, with stray ink erased, and with nothing set aside.
    Single fit, bent_fit, clean_fit, whole_fit
    Single bend
    # Edges that the other side lacks within a pixel.
    Single missing, worst_missing, extra, worst_extra, leads_missing
    # Ink, once the pen is fitted. `pen` is how much that took.
    Single ink_error, worst_ink_missing, worst_ink_extra, pen
    # The mark's loose ink, and the sheet's other ink inside and around the mark.
    Single loose_share, loose_missing, worst_whole, stray_inside, attached_inside, attached_around, stray_around
    # The sheet itself.
    Single contrast, inverted, grain
    # Differences with no slack: of edges; of ink at one pixel, over a broad spot, and where one side is hollow.
    Single worst_edge, mean_edge, sharp_ink, solid_missing, solid_extra, mean_ink, fill_missing, fill_extra
    Single odd_edge, odd_ink, rough
    # The mark itself: its outline over its size, the share of that which is diagonal, and its pixels in the patch.
    Single complexity, slanted, side

ctypedef Evidence* EvidencePtr
