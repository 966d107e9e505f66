"""What makes the lessons a course: its glossary, and where each term is explained."""
