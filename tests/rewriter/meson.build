executable('rewrite', 'rewrite.c', link_with: rewriter, include_directories: root)
