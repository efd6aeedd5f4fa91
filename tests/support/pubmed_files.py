"""Write synthetic PubMed XML."""

from support.factories import write_text


def format_date(tag, text, attributes=""):
    """Return the element `tag` for the date `text`, whose year, month and day are separated by spaces."""
    parts = zip(("Year", "Month", "Day"), text.split(), strict=False)
    return f"<{tag} {attributes}>{''.join(f'<{name}>{value}</{name}>' for name, value in parts)}</{tag}>"


def format_article(pmid, concept_ids=(), *, issue="2005", title="T", version=1, revised=None, xml="", history=None):
    """Return a PubmedArticle. `xml` is added to its citation, and `history` has dates by PubStatus."""
    headings = "".join(
        f'<MeshHeading><DescriptorName UI="{mesh_id}">Name of {mesh_id}</DescriptorName></MeshHeading>'
        for mesh_id in concept_ids
    )
    events = "".join(
        format_date("PubMedPubDate", text, f'PubStatus="{status}"') for status, text in (history or {}).items()
    )
    return f"""<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID>
        {format_date("DateRevised", revised) if revised else ""}
        <Article><Journal><JournalIssue>{format_date("PubDate", issue)}</JournalIssue></Journal>
        <ArticleTitle>{title}</ArticleTitle></Article><MeshHeadingList>{headings}</MeshHeadingList>{xml}
        </MedlineCitation><PubmedData><History>{events}</History></PubmedData></PubmedArticle>"""


def format_deletion(pmid, version=1):
    """Return a DeleteCitation of one `version` of `pmid`."""
    return f'<DeleteCitation><PMID Version="{version}">{pmid}</PMID></DeleteCitation>'


def format_article_set(*elements):
    """Return a document with `elements`."""
    return f'<?xml version="1.0"?>\n<PubmedArticleSet>{"".join(elements)}</PubmedArticleSet>'


def write_article_set(path, *elements):
    """Write a document with `elements` to `path`, and return `path`."""
    return write_text(path, format_article_set(*elements))
