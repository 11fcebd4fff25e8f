"""The plain selector: xml2arrow builds no tree, and reads ordinary pieces several times faster than lxml.

It checks that tags nest, and little else. So lxml stays the judge: `shapes` records what lxml has accepted, `paths`
asks lxml what the spec selects there, and `validator` passes only pieces that hold nothing new.
"""
